// A program that answers stan.py. It follows the code that stanc generates.
//
// A message, either way, is a code and a length as 32-bit integers, and then that many bytes. A reply with the code 1
// is the text of an error.
#include <cstdio>

using Vector = Eigen::VectorXd;

enum Request { CONSTRUCT, COORDINATES, COLUMNS, UNCONSTRAIN, CONSTRAIN, LOG_DENSITY, GRADIENT };

static stan_model* model;

static std::string bytes(const Vector& numbers) {
  return std::string(reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(double));
}

static std::string answer(int request, const std::string& message) {
  Vector given(message.size() / sizeof(double)), found(1);
  std::memcpy(given.data(), message.data(), given.size() * sizeof(double));
  switch (request) {
    case CONSTRUCT: {
      std::istringstream stream(message);
      stan::json::json_data data(stream);
      model = new stan_model(data, 1, nullptr);
      return "";
    }
    case COORDINATES:
    case COLUMNS: {
      std::vector<std::string> names;
      if (request == COORDINATES) model->unconstrained_param_names(names, false, false);
      else model->constrained_param_names(names, true, true);
      std::string lines;
      for (const auto& name : names) lines += name + "\n";
      return lines;
    }
    case UNCONSTRAIN:
      model->unconstrain_array(given, found, nullptr);
      break;
    case CONSTRAIN: {
      // A seed follows the coordinates. With 0, only the parameters are written.
      const int seed = given[given.size() - 1];
      auto generator = stan::services::util::create_rng(seed, 0);
      given.conservativeResize(given.size() - 1);
      model->write_array(generator, given, found, seed > 0, seed > 0, nullptr);
      break;
    }
    case LOG_DENSITY:
      // On the constrained scale, with its constants.
      found[0] = model->log_prob<false, true>(given, nullptr);
      break;
    case GRADIENT: {
      // On the unconstrained scale: the log density, then its gradient.
      stan::math::nested_rev_autodiff nested;
      Eigen::Matrix<stan::math::var, -1, 1> coordinates(given.size());
      for (int i = 0; i < given.size(); i++) coordinates.coeffRef(i) = given[i];
      stan::math::var density = model->log_prob<true, true>(coordinates, nullptr);
      density.grad();
      found.resize(given.size() + 1);
      found[0] = density.val();
      for (int i = 0; i < given.size(); i++) found[i + 1] = coordinates.coeffRef(i).adj();
    }
  }
  return bytes(found);
}

int main() {
  for (int32_t head[2]; std::fread(head, sizeof head, 1, stdin);) {
    std::string message(head[1], '\0');
    if (std::fread(message.data(), 1, message.size(), stdin) < message.size()) break;
    try {
      message = answer(head[0], message);
      head[0] = 0;
    } catch (const std::exception& error) {
      message = error.what();
      head[0] = 1;
    }
    head[1] = message.size();
    std::fwrite(head, sizeof head, 1, stdout);
    std::fwrite(message.data(), 1, message.size(), stdout);
    std::fflush(stdout);
  }
}
