"""The default detector: spin-image saliency, pose consensus, cascaded regression."""
