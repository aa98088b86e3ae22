SELECT through, full_at, (SELECT coalesce(min(created_at), through) FROM label_attestations)
FROM label_attestations_cursor
WHERE scope = $scope;
