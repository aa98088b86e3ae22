SELECT *, count(*) OVER () AS total FROM dapp_audiences WHERE dapp = $dapp ORDER BY rank LIMIT $limit OFFSET $offset;
