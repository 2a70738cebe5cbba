CREATE TABLE customers (id bigint PRIMARY KEY, name text NOT NULL, phone text, password_hash text);
CREATE TABLE orders (id text PRIMARY KEY, customer_id bigint REFERENCES customers, stage text, total_cents integer, placed_on date);

INSERT INTO customers VALUES
  (8123456789012345679, 'Globex', '555-0100', 'never shown'),
  (2, '100% Cotton', '555-0101', 'never shown');
INSERT INTO orders
  SELECT 'A-' || lpad(n::text, 6, '0'), 2, (ARRAY['P', 'S', 'R'])[n % 3 + 1], 100 * n, date '2026-01-01' + n
  FROM generate_series(1, 30) n;
