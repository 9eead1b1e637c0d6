#include "analysis/dependence/AccessClasses.h"

#include <map>

using namespace llvm;

namespace loopgrid {
namespace {

/// Maps the invariant terms of one array's offsets to integers, with a mixed-radix digit for each
/// monomial. A digit has room for the difference of any two coefficients.
class DisplacementEncoder {
public:
  void addOffset(const Polynomial &offset, const Nest &nest) {
    for (const auto &[monomial, coefficient] : offset.getTerms())
      if (all_of(monomial,
                 [&](const Variable &variable) { return nest.isInvariant(variable.value); }))
        maxMagnitudes[monomial] = std::max(maxMagnitudes[monomial], AbsoluteValue(coefficient));
  }

  /// Assigns no digit to the monomials that would overflow the encoding.
  void assignWeights() {
    uint64_t weight = 1;
    for (const auto &[monomial, magnitude] : maxMagnitudes)
      if (const uint64_t next =
              SaturatingMultiply(weight, SaturatingMultiplyAdd<uint64_t>(magnitude, 4, 1));
          isUInt<60>(next))
        weights[monomial] = std::exchange(weight, next);
  }

  /// Returns the displacement of `offset`, and the terms that it does not cover.
  std::pair<int64_t, Polynomial> encodeOffset(const Polynomial &offset) const {
    std::pair<int64_t, Polynomial> result;
    for (const auto &[monomial, coefficient] : offset.getTerms())
      if (const auto weight = weights.find(monomial); weight != weights.end())
        result.first += coefficient * weight->second;
      else
        result.second = result.second + Polynomial(coefficient, monomial);
    return result;
  }

private:
  std::map<Polynomial::Monomial, uint64_t> maxMagnitudes;
  std::map<Polynomial::Monomial, int64_t> weights;
};

} // namespace

std::vector<AccessClass> classifyAccesses(const Nest &nest) {
  std::map<const Array *, DisplacementEncoder> encoders;
  for (const Access &access : nest.accesses)
    if (access.offset)
      encoders[access.array].addOffset(access.offset->value, nest);
  for (DisplacementEncoder &encoder : make_second_range(encoders))
    encoder.assignWeights();

  using Key = std::tuple<const Array *, const Loop *, const Value *, bool, bool, bool, Polynomial>;
  std::map<Key, size_t> indices;
  std::vector<AccessClass> classes;
  for (const Access &access : nest.accesses) {
    if (!access.offset || !isa_and_nonnull<ConstantInt>(access.byteCount)) {
      classes.emplace_back().members.push_back({&access, 0});
      continue;
    }
    auto [displacement, varyingTerms] =
        encoders.at(access.array).encodeOffset(access.offset->value);
    const auto [index, isNew] =
        indices.try_emplace({access.array, access.loop, access.byteCount, access.writes,
                             access.isAlternative, access.instruction->isAtomic(), varyingTerms},
                            classes.size());
    AccessClass &group = isNew ? classes.emplace_back() : classes[index->second];
    group.members.push_back({&access, displacement});
    group.spansBlocks |=
        access.instruction->getParent() != group.getRepresentative().instruction->getParent();
  }
  return classes;
}

} // namespace loopgrid
