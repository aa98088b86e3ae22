SELECT 0 AS node, '' AS wallet_kind WHERE false;
