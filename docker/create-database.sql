-- Run once with psql, as an administrator who may create roles and databases.
-- Stoat's own role must be neither a superuser nor BYPASSRLS.
\getenv password STOAT_DATABASE_PASSWORD
CREATE ROLE stoat LOGIN PASSWORD :'password';
GRANT stoat TO CURRENT_USER;
CREATE DATABASE stoat OWNER stoat ENCODING 'UTF8' TEMPLATE template0;
\connect stoat
CREATE EXTENSION vector;
