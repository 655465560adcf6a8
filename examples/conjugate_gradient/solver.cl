// The steps of the conjugate-gradient method, for a symmetric positive-definite matrix in
// compressed sparse rows. The scalars stay on the device, so that many iterations can run without
// the host. Every kernel has work-groups of GROUP work-items.

typedef struct {
    double residual; // r . r
    double alpha;    // the step along the direction
    double beta;     // the share of the old direction in the next
} State;

// Gives each work-item the sum of `value` over its work-group.
double group_sum(double value, local double *scratch) {
    const size_t me = get_local_id(0);
    scratch[me] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (size_t step = GROUP / 2; step > 0; step /= 2) {
        if (me < step)
            scratch[me] += scratch[me + step];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    return scratch[0];
}

// A dot product takes two kernels. The first leaves one partial sum for each work-group.
void store_partial(double value, global double *partials, local double *scratch) {
    const double sum = group_sum(value, scratch);
    if (get_local_id(0) == 0)
        partials[get_group_id(0)] = sum;
}

// The second is one work-group, which adds those up.
double total(global const double *partials, int count, local double *scratch) {
    double sum = 0;
    for (int first = 0; first < count; first += GROUP)
        sum += first + get_local_id(0) < count ? partials[first + get_local_id(0)] : 0;
    return group_sum(sum, scratch);
}

// Starts from x = 0, where the residual r is the right-hand side b.
kernel void start(int n, global const double *b, global double *r, global double *partials) {
    local double scratch[GROUP];
    const int i = get_global_id(0);
    double square = 0;
    if (i < n) {
        r[i] = b[i];
        square = b[i] * b[i];
    }
    store_partial(square, partials, scratch);
}

// Takes the new r . r. Both quotients are 0 once the solution is exact, which makes further
// iterations harmless.
kernel void find_beta(int count, global const double *partials, global State *state) {
    local double scratch[GROUP];
    const double residual = total(partials, count, scratch);
    if (get_local_id(0) == 0) {
        state->beta = state->residual > 0 ? residual / state->residual : 0;
        state->residual = residual;
    }
}

// p = r + beta p
kernel void turn(int n, global const State *state, global const double *r, global double *p) {
    const int i = get_global_id(0);
    if (i < n)
        p[i] = r[i] + state->beta * p[i];
}

// q = A p, and the partial sums of p . q
kernel void multiply(int n, global const int *row_starts, global const int *columns,
                     global const double *values, global const double *p, global double *q,
                     global double *partials) {
    local double scratch[GROUP];
    const int i = get_global_id(0);
    double product = 0;
    if (i < n) {
        double sum = 0;
        for (int k = row_starts[i]; k < row_starts[i + 1]; ++k)
            sum += values[k] * p[columns[k]];
        q[i] = sum;
        product = p[i] * sum;
    }
    store_partial(product, partials, scratch);
}

kernel void find_alpha(int count, global const double *partials, global State *state) {
    local double scratch[GROUP];
    const double curvature = total(partials, count, scratch);
    if (get_local_id(0) == 0)
        state->alpha = curvature > 0 ? state->residual / curvature : 0;
}

// x += alpha p and r -= alpha q, and the partial sums of r . r
kernel void advance(int n, global const State *state, global const double *p,
                    global const double *q, global double *x, global double *r,
                    global double *partials) {
    local double scratch[GROUP];
    const int i = get_global_id(0);
    double square = 0;
    if (i < n) {
        x[i] += state->alpha * p[i];
        r[i] -= state->alpha * q[i];
        square = r[i] * r[i];
    }
    store_partial(square, partials, scratch);
}
