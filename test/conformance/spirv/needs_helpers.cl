int one(void);
int two(void);

kernel void store(global int *out) {
    *out = 10 * one() + two();
}
