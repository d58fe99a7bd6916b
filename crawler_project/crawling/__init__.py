"""One run of a crawl: what joins the Scrapy components to the store."""
