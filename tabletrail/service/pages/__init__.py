"""The web pages. They get their facts from the API's own functions."""

from tabletrail.service.pages import corpora, corrections, data, jobs, pointing, readings, sites

# The first route that fits is taken, so those of `jobs`, which fit any action, follow the others under /jobs.
ROUTES = [route for module in (corrections, pointing, jobs, readings, sites, data, corpora) for route in module.routes]
