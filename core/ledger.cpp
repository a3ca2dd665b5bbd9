#include "core/ledger.h"

#include <algorithm>
#include <utility>

#include "core/stopwatch.h"

namespace perfcal {
namespace {

struct Book {
    double& balance() { return ledger.at(static_cast<size_t>(current)); }

    /// Returns the activity that ends.
    Activity turn_to(Activity next) {
        balance() += std::exchange(watch, {}).seconds();
        return std::exchange(current, next);
    }

    Ledger ledger{};
    Activity current = Activity::other;
    Stopwatch watch;
};

thread_local Book book;

}  // namespace

Charge::Charge(Activity activity) : outer_(book.turn_to(activity)) {}

Charge::~Charge() {
    book.turn_to(outer_);
}

Ledger close_ledger() {
    book.turn_to(book.current);
    // The other process may have worked while this one was charged for something else.
    for (double& seconds : book.ledger) seconds = std::max(0.0, seconds);
    return std::exchange(book.ledger, {});
}

void itemise(const Ledger& items) {
    for (size_t i = 0; i < items.size(); ++i) {
        book.ledger.at(i) += items.at(i);
        book.balance() -= items.at(i);
    }
}

}  // namespace perfcal
