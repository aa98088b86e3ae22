SELECT '' AS usage, '' AS category WHERE false;
