CREATE TABLE customers (id INT PRIMARY KEY, shop VARCHAR(20) NOT NULL, name VARCHAR(40) NOT NULL, password VARCHAR(60));
CREATE TABLE orders (id INT PRIMARY KEY, customer INT NOT NULL, item VARCHAR(40), FOREIGN KEY (customer) REFERENCES customers (id));
CREATE TABLE audit_logins (customer INT, outcome VARCHAR(20));
INSERT INTO customers VALUES (1, 'north', 'Ann', 'x1'), (2, 'north', 'Bo', 'x2'), (3, 'south', 'Cy', 'x3');
INSERT INTO orders VALUES (1, 1, 'tea'), (2, 2, 'jam'), (3, 3, 'oil');
INSERT INTO audit_logins VALUES (1, 'ok'), (1, 'ok');
