// A kernel for `Reduction::Ordering::Contiguous`. Each wave runs one contiguous range of the band,
// and partial results are only ever combined with those of the following iterations.
#include "lowering/Emitters.h"
#include "lowering/GpuEmitter.h"

using namespace llvm;

namespace loopgrid {
namespace {

class ContiguousRangeEmitter : public GpuEmitter {
public:
  using GpuEmitter::GpuEmitter;

private:
  Value *emitWaveQuery(StringRef name) {
    return builder.extendToI64(builder.callRuntime(name, builder.getInt32Ty(), {}));
  }

  void emitThreadLoops() override {
    Value *extent = getExtent(schedule.axes.front());
    Value *lane = emitWaveQuery("loopgrid_lane_id");
    Value *firstThread = builder.CreateSub(getThreadId(0), lane);
    Value *laneCount = builder.createUMin(emitWaveQuery("loopgrid_wave_size"),
                                          builder.CreateSub(getBlockSize(0), firstThread));
    Value *stepCount =
        builder.createCeilDiv(extent, builder.CreateMul(getGridSize(0), getBlockSize(0)));
    Value *begin = builder.CreateMul(
        builder.CreateAdd(builder.CreateMul(getBlockId(0), getBlockSize(0)), firstThread),
        stepCount);
    Value *end = builder.createUMin(
        builder.CreateAdd(begin, builder.CreateMul(laneCount, stepCount)), extent);
    builder.createFor(begin, end, laneCount, [&](Value *first) {
      Value *index = builder.CreateAdd(first, lane);
      builder.createIf(builder.CreateICmpULT(index, end),
                       [&] { emitStep({{index, laneCount, end}}); });
      Value *value = rootReducer.packValues(rootReducer.loadValues(accumulator));
      builder.callRuntime(
          "loopgrid_wave_reduce_in_order", nullptr,
          {value, builder.getInt32(rootReducer.getSize() / 4), rootReducer.getCombiner()});
      const Values partials = builder.createIfElse(
          builder.CreateIsNull(lane), [&] { return rootReducer.loadValues(value); },
          [&] { return rootStartValues; });
      rootReducer.storeValues(partials, accumulator);
    });
    builder.disableUnrolling();
  }

  Value *emitGridReduction(Value *value) override {
    return callGridReduction("loopgrid_grid_reduce_in_order", value);
  }
};

} // namespace

void emitKernel(const ContiguousRangeMapping &, Kernel &kernel, KernelArguments &arguments) {
  ContiguousRangeEmitter(kernel, arguments).emitKernel();
}

} // namespace loopgrid
