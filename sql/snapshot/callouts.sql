SELECT id AS node, selector, calls FROM callouts WHERE period_start = $start;
