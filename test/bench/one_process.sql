-- For the cases that measure a cost for each row, which workers would divide and
-- compiling would blur.  No case that claims a gain over plain SQL may include this.
SET max_parallel_workers_per_gather = 0;
SET jit = off;
