package dev.footfall.store.meta;

import dev.footfall.FootfallException;
import dev.footfall.schema.Manifest;
import java.util.List;
import java.util.function.Predicate;

/** Thrown when a reader names a view that is not stored. Its message lists those that are. */
public final class UnknownViewException extends FootfallException {
  private final String view;
  private final List<String> stored;
  private final boolean requestView;

  UnknownViewException(String view, List<String> stored, boolean requestView) {
    super(
        requestView
            ? Manifest.RequestViewManifest.notStored(view)
            : "No view '"
                + view
                + "' is stored."
                + (stored.isEmpty() ? "" : " Name one of these: " + String.join(", ", stored)));
    this.view = view;
    this.stored = stored;
    this.requestView = requestView;
  }

  /** Whether some pipeline has a request view of that name. */
  public boolean namesRequestView() {
    return requestView;
  }

  /** Returns the same failure for a reader who may know of only some views. */
  public UnknownViewException listingOnly(Predicate<String> visible) {
    return new UnknownViewException(
        view, stored.stream().filter(visible).toList(), requestView && visible.test(view));
  }
}
