-- Sets up Flink's SQL client: sql-client.sh -j footfall-job.jar -i sql/init.sql
-- The environment variable FOOTFALL_CONFIG names the settings file. See docs/guides/sql-client.md.
LOAD MODULE footfall;
CREATE CATALOG footfall WITH ('type' = 'footfall');
USE CATALOG footfall;
