demo_kernels = files('demo.cl')
demo = executable('demo', 'demo.c', embed.process(demo_kernels), dependencies: pinion)
