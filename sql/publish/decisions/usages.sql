INSERT INTO published.usages SELECT usage, category FROM usages ORDER BY usage;
