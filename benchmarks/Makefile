# The benchmark programs, by suite. Run it through ./build, which puts Loopgrid on PATH.
# After changing one of these three variables, remove build/benchmarks.
TARGET = sm_90
CUDA_ARCH = sm_90
MARCH = native

work = ../build/benchmarks
bin = $(work)/out/bin
plugin = ../build/lib/loopgrid-compiler.so
headers = $(wildcard driver/*.h driver/*.cuh)
flags = -O3 -Idriver
libraries = -lstdc++ -lm -s
inputs = $(filter %.c %.cpp %.cu %.o,$^)
gpu = $(flags) -fplugin-arg-loopgrid-targets=$(TARGET)
nvcc = nvcc -std=c++17 $(flags) -arch=$(CUDA_ARCH) -Xlinker -s

.PHONY: all core varied cpu sweep compile
.DELETE_ON_ERROR:
all: core varied cpu sweep compile
core: $(addprefix $(bin)/core-,cuda cudalib openacc one-line)
varied: $(addprefix $(bin)/varied-,cuda one-line)
cpu: $(addprefix $(bin)/cpu-,openmp one-line)
sweep: $(bin)/sweep $(bin)/sweep-serial
compile: $(work)/out/compile.tsv

$(work)/main.o: driver/main.cpp
$(work)/core.o $(work)/cpu.o: core/cases.cpp
$(work)/cpu.o: flags += -DCPU_SIZES
$(work)/varied.o: varied/cases.cpp
$(addprefix $(work)/,main.o core.o cpu.o varied.o): $(headers)
	clang++-22 -std=c++20 $(flags) -fPIE -c $(inputs) -o $@

$(work)/%.c: core/rewrite.py core/loops.c
	python3 core/rewrite.py $* core/loops.c >$@

core = $(work)/main.o $(work)/core.o
$(bin)/core-cuda: core/cuda.cu $(core)
	$(nvcc) $(inputs) -o $@
$(bin)/core-cudalib: core/cudalib.cu $(core)
	$(nvcc) $(inputs) -lcublas -lcusparse -o $@
$(bin)/core-openacc: core/loops.c $(core) $(plugin)
	loopgrid-cc $(gpu) $(inputs) $(libraries) -o $@
$(bin)/core-one-line: $(work)/one-line.c driver/memory.c $(core) $(plugin)
	loopgrid-cc $(gpu) $(inputs) $(libraries) -o $@

# The reference for the varied nests is the same source on the host's cores.
$(work)/reference.o: varied/loops.c $(headers)
	sed 's/pragma loopgrid/pragma omp parallel for/' $< | \
	  clang-22 $(flags) -fPIE -fopenmp -Dentries=references -c -xc - -o $@
varied = $(work)/main.o $(work)/varied.o $(work)/reference.o
$(bin)/varied-cuda: varied/cuda.cu $(varied)
	$(nvcc) $(inputs) -lcublas -lomp5 -o $@
$(bin)/varied-one-line: varied/loops.c driver/memory.c $(varied) $(plugin)
	loopgrid-cc $(gpu) $(inputs) $(libraries) -lomp5 -o $@

cpu = driver/memory.c $(work)/main.o $(work)/cpu.o
$(bin)/cpu-openmp: $(work)/openmp.c $(cpu)
	clang-22 $(flags) -march=$(MARCH) -fopenmp $(inputs) $(libraries) -o $@
$(bin)/cpu-one-line: $(work)/one-line.c $(cpu) $(plugin)
	loopgrid-cc $(flags) -march=$(MARCH) -fplugin-arg-loopgrid-targets=cpu $(inputs) $(libraries) -o $@

$(bin)/sweep: sweep.cpp $(headers) $(plugin)
	loopgrid-c++ -std=c++20 $(gpu),cpu $< -s -o $@
$(bin)/sweep-serial: sweep.cpp $(headers)
	clang++-22 -std=c++20 $(flags) $< -s -o $@

$(work)/out/compile.tsv: compile_times.py $(plugin)
	python3 $< $(TARGET) >$@
