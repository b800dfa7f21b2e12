from facegui.cli.app import main

main()
