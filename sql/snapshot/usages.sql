SELECT usage, category FROM usages ORDER BY usage;
