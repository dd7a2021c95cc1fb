-- The index of columns now holds values without their case, spaces and accents. The program makes a dataset's indexes
-- again when it is next used. Only a corpus's own tables and a crawled site's relations have their columns indexed.
UPDATE _tabletrail.dataset AS d SET joinable_run = NULL, is_indexed = is_indexed AND s.kind = 'crawl'
FROM _tabletrail.site AS s WHERE s.id = d.site_id AND d.name = '';
DELETE FROM _tabletrail.table_terms WHERE dataset_id IN (SELECT id FROM _tabletrail.dataset WHERE NOT is_indexed);
TRUNCATE _tabletrail.column_values;
