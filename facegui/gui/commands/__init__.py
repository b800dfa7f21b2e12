"""Every command, declared once. Menus, shortcuts, buttons and the help sheet come from here."""
