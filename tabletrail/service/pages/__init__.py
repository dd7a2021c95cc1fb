"""The web pages. They get their facts from the API's own functions."""

from tabletrail.service.pages import corpora, data, jobs, sites

ROUTES = [*jobs.routes, *sites.routes, *data.routes, *corpora.routes]
