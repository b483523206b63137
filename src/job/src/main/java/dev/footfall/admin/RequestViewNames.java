package dev.footfall.admin;

import dev.footfall.FootfallException;
import dev.footfall.schema.Manifest;
import java.util.List;

/** A route and a token name a view with no pipeline, so a request view's name is its alone. */
final class RequestViewNames {
  private RequestViewNames() {}

  /** Throws if another pipeline has a view of the same name, and either is a request view. */
  static void check(Manifest own, List<Manifest> installed) {
    for (Manifest other : installed) {
      if (other.pipeline().equals(own.pipeline())) {
        continue;
      }
      for (Manifest.RequestViewManifest view : other.requestViews()) {
        if (own.requestView(view.name()).isPresent() || own.view(view.name()).isPresent()) {
          throw taken(other, "request view", view.name());
        }
      }
      for (Manifest.ViewManifest view : other.views()) {
        if (own.requestView(view.name()).isPresent()) {
          throw taken(other, "stored view", view.name());
        }
      }
    }
  }

  private static FootfallException taken(Manifest owner, String kind, String name) {
    return new FootfallException(
        ("The pipeline '%s' already has a %s named %s. Give this view another name, or remove it there first."
                + " A file that replaces that pipeline's must SET 'pipeline.name' = '%1$s'.")
            .formatted(owner.pipeline(), kind, name));
  }
}
