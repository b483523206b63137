package dev.footfall.serving;

import dev.footfall.FootfallException;
import java.util.List;
import java.util.function.Predicate;

/** Thrown when a caller names a request view that no pipeline has. It lists those that exist. */
public final class UnknownRequestViewException extends FootfallException {
  private final String view;
  private final List<String> known;

  UnknownRequestViewException(String view, List<String> known) {
    super(
        "There is no request view '"
            + view
            + "'."
            + (known.isEmpty() ? "" : " Name one of these: " + String.join(", ", known)));
    this.view = view;
    this.known = known;
  }

  /** Returns the same failure for a caller who may know of only some views. */
  public UnknownRequestViewException listingOnly(Predicate<String> visible) {
    return new UnknownRequestViewException(view, known.stream().filter(visible).toList());
  }
}
