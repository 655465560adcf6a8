float normal_below(float d) {
    const float k = 1 / (1 + 0.2316419f * fabs(d));
    const float tail =
        0.39894228f * exp(-0.5f * d * d) * k *
        (0.31938153f + k * (-0.35656378f + k * (1.7814779f + k * (-1.821256f + k * 1.3302744f))));
    return d > 0 ? 1 - tail : tail;
}

kernel void black_scholes(global float *calls, global const float *prices,
                          global const float *years, float rate, float volatility) {
    const size_t i = get_global_id(0);
    const float price = 5 + 25 * prices[i], strike = 15, time = 0.25f + 5 * years[i];
    const float spread = volatility * sqrt(time);
    const float d = (log(price / strike) + (rate + 0.5f * volatility * volatility) * time) / spread;
    calls[i] = price * normal_below(d) - strike * exp(-rate * time) * normal_below(d - spread);
}
