"""What subjects share: images, labels, augmentation, common networks and metrics."""
