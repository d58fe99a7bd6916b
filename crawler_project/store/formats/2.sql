-- Format 1 kept a spider's forms after it had sent them. The next run erases those.
INSERT INTO meta SELECT 'unsorted_requests', 'true' FROM requests LIMIT 1;
