"""For users of Scrapy: a spider that runs a crawl, and a component that stores the pages of any other spider."""
