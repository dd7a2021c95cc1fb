"""What a user can say about a site: settings, and the site files that hold them."""
