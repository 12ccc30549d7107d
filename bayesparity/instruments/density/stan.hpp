// What every Stan model needs, compiled once.
#include <stan/model/model_header.hpp>
#include <stan/io/json/json_data.hpp>

// Stan's own base class instantiates the density sixteen ways, which is most of a model's compile time. We need two.
namespace stan::model {
template <typename Model>
struct plain_base : prob_grad {
  explicit plain_base(size_t size) : prob_grad(size) {}
};
}
#define model_base_crtp plain_base
#define USING_R
