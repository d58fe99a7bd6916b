"""The keys that Dowser's components put in `Request.meta`."""

LEASE = "dowser_lease"  # the URL's turn, which all the requests made for it share
WAIT = "dowser_wait"  # seconds for which the scheduler is to hold a request back
PARENT = "dowser_parent"  # the page whose callback yielded a spider's own request
READING = "dowser_reading"
DOCUMENT = "dowser_document"
ON_BEHALF_OF = "dowser_on_behalf_of"  # on a request for robots.txt: the one that waits for it
GIVING_UP = "dowser_giving_up"  # the failure to record, if the host turns out to be up
TRUSTED = "dowser_trusted"  # the request may go to a private address
PRIVATE = "dowser_private"  # it did
UNRENDERED = "dowser_unrendered"  # the plain response, while Splash waits for the host's turn
IDLE_TIMEOUT = "download_idle_timeout"
TRUNCATE_AT = "dowser_truncate_at"
