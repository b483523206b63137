package dev.footfall.cli;

import dev.footfall.FootfallException;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.View;
import dev.footfall.schema.ViewSchema;
import dev.footfall.store.Store;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The option that selects the view on which a command acts. */
final class ViewOption {
  static final String DEFAULT_VIEW = "user_profile";

  @Option(
      names = "--view",
      paramLabel = "VIEW",
      description =
          "The view to use. Default: the only view, or user_profile if there are several.")
  @Nullable String name;

  /** Chooses among the views that are installed in HBase. */
  ViewSchema choose(Store store) {
    return name == null ? store.catalog().defaultView() : store.catalog().view(name);
  }

  /** Chooses among the views of a definitions file. */
  View choose(Definitions definitions) {
    if (name != null) {
      return definitions.view(name);
    }
    List<String> names = definitions.views().stream().map(View::name).toList();
    if (names.size() > 1 && !names.contains(DEFAULT_VIEW)) {
      throw new FootfallException("Choose a view with --view: " + String.join(", ", names));
    }
    return definitions.view(names.size() == 1 ? names.get(0) : DEFAULT_VIEW);
  }
}
