kernel void binary_search(global float *places, global const int *sorted, global const float *keys,
                          int n) {
    const int key = keys[get_global_id(0)] * sorted[n - 1];
    int low = 0, high = n;
    while (low < high) {
        const int middle = (low + high) / 2;
        if (sorted[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    places[get_global_id(0)] = low;
}
