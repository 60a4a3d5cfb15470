"""New logos in a style: networks, the style loss and sampling. Only the networks and losses need PyTorch."""
