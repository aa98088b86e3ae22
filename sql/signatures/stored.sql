SELECT printf('0x%08x', selector), signature FROM signatures WHERE origin = $origin;
