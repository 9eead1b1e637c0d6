#include "nest/Polynomial.h"

#include "nest/Nest.h"

#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace loopgrid {
namespace {

auto findVariable(const Polynomial::Monomial &monomial, const Value *value) {
  return find_if(monomial, [&](const Variable &variable) { return variable.value == value; });
}

} // namespace

Polynomial::Polynomial(int64_t constant, Monomial monomial) {
  sort(monomial);
  addTerm(monomial, constant);
}

void Polynomial::addTerm(const Monomial &monomial, int64_t coefficient) {
  int64_t &sum = coefficients[monomial];
  AddOverflow(sum, coefficient, sum);
  if (sum == 0)
    coefficients.erase(monomial);
}

std::optional<int64_t> Polynomial::getConstant() const {
  if (coefficients.empty())
    return 0;
  if (coefficients.size() == 1 && coefficients.begin()->first.empty())
    return coefficients.begin()->second;
  return std::nullopt;
}

bool Polynomial::hasVariable(function_ref<bool(Value *)> predicate) const {
  return any_of(coefficients, [&](const auto &term) {
    return any_of(term.first, [&](const Variable &variable) { return predicate(variable.value); });
  });
}

bool Polynomial::usesVariable(const Value *variable) const {
  return hasVariable([&](Value *value) { return value == variable; });
}

Polynomial Polynomial::getCoefficient(const Value *variable) const {
  Polynomial result;
  for (const auto &[monomial, coefficient] : coefficients) {
    Monomial rest = monomial;
    if (const auto *found = findVariable(rest, variable); found != rest.end()) {
      rest.erase(found);
      result.addTerm(rest, coefficient);
    }
  }
  return result;
}

Polynomial Polynomial::dropTermsWith(const Value *variable) const {
  Polynomial result;
  for (const auto &[monomial, coefficient] : coefficients)
    if (findVariable(monomial, variable) == monomial.end())
      result.addTerm(monomial, coefficient);
  return result;
}

std::map<Polynomial::Monomial, Polynomial>
Polynomial::collectFactors(function_ref<bool(Value *)> isVarying) const {
  std::map<Monomial, Polynomial> factors = {{{}, Polynomial()}};
  for (const auto &[monomial, coefficient] : coefficients) {
    Monomial varying, invariant;
    for (const Variable &variable : monomial)
      (isVarying(variable.value) ? varying : invariant).push_back(variable);
    factors[varying].addTerm(invariant, coefficient);
  }
  return factors;
}

Polynomial Polynomial::operator+(const Polynomial &other) const {
  Polynomial result = *this;
  for (const auto &[monomial, coefficient] : other.coefficients)
    result.addTerm(monomial, coefficient);
  return result;
}

Polynomial Polynomial::operator-(const Polynomial &other) const { return *this + other * -1; }

Polynomial Polynomial::operator*(const Polynomial &other) const {
  Polynomial result;
  for (const auto &[left, leftCoefficient] : coefficients)
    for (const auto &[right, rightCoefficient] : other.coefficients) {
      Monomial product;
      std::merge(left.begin(), left.end(), right.begin(), right.end(), std::back_inserter(product));
      int64_t coefficient = 0;
      MulOverflow(leftCoefficient, rightCoefficient, coefficient);
      result.addTerm(product, coefficient);
    }
  return result;
}

Value *Polynomial::emitValue(IRBuilderBase &builder,
                             function_ref<Value *(Value *)> getValue) const {
  Value *sum = nullptr;
  for (const auto &[monomial, coefficient] : reverse(coefficients)) {
    Value *product = monomial.empty() || coefficient != 1 ? builder.getInt64(coefficient) : nullptr;
    for (const Variable &variable : monomial) {
      Value *factor = builder.CreateSExt(getValue(variable.value), builder.getInt64Ty());
      product = product ? builder.CreateMul(factor, product) : factor;
    }
    sum = sum ? builder.CreateAdd(sum, product) : product;
  }
  return sum ? sum : builder.getInt64(0);
}

void Polynomial::printTerms(raw_ostream &out) const {
  if (coefficients.empty())
    out << '0';
  bool isFirst = true;
  for (const auto &[monomial, coefficient] : reverse(coefficients)) {
    if (!std::exchange(isFirst, false))
      out << (coefficient < 0 ? " - " : " + ");
    else if (coefficient < 0)
      out << '-';
    ListSeparator separator("*");
    if (monomial.empty() || AbsoluteValue(coefficient) != 1)
      out << separator << AbsoluteValue(coefficient);
    for (const Variable &variable : monomial)
      out << separator << getSourceName(variable.value);
  }
}

} // namespace loopgrid
