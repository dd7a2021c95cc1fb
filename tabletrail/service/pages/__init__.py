"""The web pages. They get their facts from the API's own functions."""

from tabletrail.service.pages import corpora, corrections, data, jobs, pointing, sites

ROUTES = [*corrections.routes, *jobs.routes, *pointing.routes, *sites.routes, *data.routes, *corpora.routes]
