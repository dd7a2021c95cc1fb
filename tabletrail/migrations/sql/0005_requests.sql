-- `page.url` and `snapshot.url` hold a request's key, which for a plain GET is its URL.

-- The few headers of the reply that affect how its body is read, such as Link.
ALTER TABLE _tabletrail.snapshot ADD reply_headers json NOT NULL DEFAULT '{}';
