FROM answer_quality ORDER BY level DESC, answers DESC, held_out_precision DESC, value;
