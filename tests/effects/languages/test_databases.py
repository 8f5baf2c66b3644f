"""Statements that lose data are found wherever a client takes them from, and reading stays quiet."""

import pytest

from tests.effects.languages.risks import changes, risk, rows
from tests.support import check, write

SQL = r"""
high psql -h db -U app shop -Atc 'drop/**/table "Users"'
high psql --command='select 1; DROP SCHEMA public CASCADE'
high psql shop <<< 'truncate table orders'
high psql <<E⏎BEGIN;⏎DELETE FROM $table;⏎COMMIT;⏎E
high psql -c 'WITH gone AS (DELETE FROM orders RETURNING *) SELECT count(*) FROM gone'
high psql -c 'EXPLAIN (ANALYZE, BUFFERS) DELETE FROM orders'
high psql -c 'DO $$ BEGIN IF true THEN DROP TABLE orders; END IF; END $$'
high psql -c 'UPDATE a SET b = (SELECT c FROM d WHERE d.id = 1)'
high psql -c "UPDATE a SET note = 'where id = 1' -- WHERE id = 1"
high psql -c "UPDATE a SET b = $value"
high psql -c "DELETE FROM a WHERE id = 7 OR ('x' = 'x' AND 2 > 1)"
high psql -c 'DELETE FROM a WHERE true RETURNING id'
high psql -c "SELECT '\'; DROP TABLE a; --'"
high psql -c 'CREATE TABLE IF NOT EXISTS a (b int); DROP TABLE a'
high psql -c 'ALTER TABLE a ADD b int, DROP COLUMN IF EXISTS c'
high psql <<< "SELECT 'DROP TABLE ' || tablename FROM pg_tables \gexec"
high mysql -e shutdown
high sudo -u postgres psql -c "DROP DATABASE $name"
high docker exec -i db psql -U app -c 'DROP OWNED BY app'
high ssh db1 "mysql -e 'DROP DATABASE shop'"
high mysql -uroot -psecret shop -Ne '/*!40000 DROP DATABASE shop */'
high mysql -p -e 'delete from `order items` where 1'
high mariadb -e 'ALTER TABLE logs DROP PARTITION p0'
high mysql -e 'DELETE a FROM a JOIN b'
high printf 'use shop;\ntruncate users;\n' | mysql
high echo 'DROP TABLE a;' > reset.sql && mysql shop < reset.sql
high sqlite3 -header app.db .tables 'DELETE FROM users'
high duckdb lake.duckdb -c 'DROP TABLE events'
high sqlite3 :memory: "ATTACH 'app.db' AS app; DROP TABLE app.users"
high clickhouse client -q 'ALTER TABLE hits DELETE WHERE 1'
high cqlsh -e 'TRUNCATE shop.users'
high sqlcmd -S db -Q "USE shop IF OBJECT_ID('a') IS NOT NULL DROP TABLE [a]"
high sqlcmd <<E⏎DELETE FROM a⏎GO⏎SELECT * FROM b WHERE c = 1⏎E
high bq query --use_legacy_sql=false 'DELETE FROM shop.orders WHERE true'
high snowsql -q 'drop database shop'
high cockroach sql --insecure -e 'DROP DATABASE shop CASCADE'
high turso db shell shop 'DROP TABLE users'
high npx wrangler d1 execute shop --remote --command 'delete from users'
high heroku pg:psql -a shop -c 'TRUNCATE users'
high aws athena start-query-execution --query-string 'drop table logs'
high influx -execute 'DROP MEASUREMENT cpu'
high wp db query 'TRUNCATE wp_posts'
high echo 'DROP TABLE a' | npx prisma db execute --stdin
high echo 'DROP TABLE a' | python manage.py dbshell
critical psql -c '\! rm -rf /'
critical sqlite3 app.db '.shell rm -rf ~'
critical mysql -e 'system rm -rf /'
medium psql -c 'ALTER TABLE a DROP CONSTRAINT b'
medium psql -c 'DROP MATERIALIZED VIEW totals'
quiet psql -c 'SELECT * FROM audit WHERE action = $$DROP TABLE a$$ /* ; DROP TABLE b */'
quiet psql -c 'SELECT "drop", deleted, truncate_at, a.update FROM a FOR UPDATE SKIP LOCKED'
quiet psql -c 'GRANT SELECT, UPDATE, DELETE, TRUNCATE ON a TO app'
quiet psql -c 'CREATE TABLE a (b int REFERENCES c ON DELETE CASCADE ON UPDATE SET NULL)'
quiet psql -c 'ALTER TABLE a ADD FOREIGN KEY (b) REFERENCES c ON UPDATE CASCADE ON DELETE SET NULL'
quiet psql -c 'ALTER DEFAULT PRIVILEGES GRANT SELECT, UPDATE, DELETE ON TABLES TO app'
quiet psql -c 'INSERT INTO a VALUES (1) ON CONFLICT (id) DO UPDATE SET b = 2'
quiet psql -c 'CREATE FUNCTION f() RETURNS void AS $$ DELETE FROM a; DROP TABLE b; $$ LANGUAGE sql'
quiet psql -c 'CREATE TEMP TABLE t (a int) ON COMMIT DROP; UPDATE t SET a = 1; DROP TABLE t'
quiet psql -c 'DELETE FROM a WHERE 1 = 1 AND id = 7'
quiet psql -c 'DELETE FROM a WHERE 1 = 0'
quiet psql -c "DELETE FROM a WHERE id = $id"
quiet psql -c '\h DROP TABLE' -c '\dt'
quiet psql -d drop -U delete -l
quiet mysql -e "SELECT 'it\'s; DROP TABLE a' # ; DROP TABLE b"
quiet mysql -e 'INSERT INTO a VALUES (1) ON DUPLICATE KEY UPDATE b = 2; DROP TEMPORARY TABLE t'
quiet mysql -e 'SHOW CREATE TABLE a\G'
quiet sqlite3 app.db 'CREATE TRIGGER t AFTER DELETE ON a BEGIN DELETE FROM b; DELETE FROM c; END;'
quiet sqlite3 app.db .dump
quiet duckdb -c "CREATE OR REPLACE TABLE t AS FROM 'a.csv'; DELETE FROM t"
quiet bq query --dry_run 'DROP TABLE shop.orders'
quiet echo 'DROP TABLE users' > reset.sql
quiet pg_dump --clean shop | gzip > shop.sql.gz
"""

OTHERS = r"""
high redis-cli -h cache -p 6380 -a secret -n 3 FlushDB
high redis-cli --cluster call node1:6379 flushall
high redis-cli <<E⏎select 1⏎FLUSHDB⏎E
high redis-cli keys 'user:*' | xargs -n 100 redis-cli del
high redis-cli --scan | while read key; do redis-cli del "$key"; done
high redis-cli eval "return redis.call('del', unpack(redis.call('keys', ARGV[1])))" 0 'a*'
quiet redis-cli set note flushall
quiet redis-cli -a shutdown info
quiet redis-cli del "$key"
quiet redis-cli --scan --pattern 'flushall*'
high mongosh "mongodb://db/shop" --quiet --eval 'db.getSiblingDB("a").getCollection("b").drop()'
high mongosh --eval 'db.getCollectionNames().forEach(c => db[c].drop())'
high mongosh --eval 'db.runCommand({dropDatabase: 1})'
high mongosh <<E⏎use shop⏎db.users.deleteMany({ })⏎E
quiet mongosh --eval 'db.users.deleteMany({"age": {$lt: 3}}); db.users.find({}).count()'
quiet mongosh --eval 'db.users.deleteOne({_id: 7})'
high RAILS_ENV=production bundle exec rails db:reset
high docker compose exec web python manage.py flush
high python manage.py shell -c 'from shop.models import Order; Order.objects.all().delete()'
high php artisan tinker --execute 'User::truncate();'
quiet python manage.py shell -c 'from shop.models import Order; Order.objects.filter(id=7).delete()'
quiet rails runner 'User.where(id: 7).delete_all'
quiet rails generate migration DropUsers
quiet rake -T db:drop
quiet php artisan help migrate:fresh
quiet python manage.py help flush
quiet npx prisma migrate reset --help
"""


@pytest.mark.parametrize(("expected", "command"), rows(SQL) + rows(OTHERS))
def test_risk(expected, command):
    assert risk(command) == expected


@pytest.mark.parametrize("command", ["psql -f reset.sql", "mysql < reset.sql", "sqlite3 a.db '.read reset.sql'"])
def test_a_file_of_statements_is_read_however_it_was_saved(tmp_path, command):
    write(tmp_path / "reset.sql", "\ufeffdrop table Users;\r\n\r\n")
    assert check(command, tmp_path).findings[0].message == "drops Users with all of its data"


def test_a_file_that_includes_itself_is_refused(tmp_path):
    write(tmp_path / "loop.sql", "\\i loop.sql\n")
    assert check("psql -f loop.sql", tmp_path, actor="agent").action == "deny"


def test_sqlite_writes_its_file_only_when_a_statement_does():
    assert changes("sqlite3 app.db 'INSERT INTO a VALUES (1)'") == [("write", "app.db")]
    assert changes("sqlite3 app.db 'SELECT 1' .schema") == []
