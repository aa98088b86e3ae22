SELECT printf('0x%08x', selector), signature FROM signatures WHERE origin = $origin
UNION ALL
SELECT '0x' || lower(hex(topic0)), signature FROM event_signatures WHERE origin = $origin;
