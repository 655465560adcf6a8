kernel void sparse_product(global float *y, global const int *starts, global const int *columns,
                           global const float *values, global const float *x) {
    const int row = get_global_id(0);
    float sum = 0;
    for (int at = starts[row]; at < starts[row + 1]; ++at)
        sum += values[at] * x[columns[at]];
    y[row] = sum;
}
