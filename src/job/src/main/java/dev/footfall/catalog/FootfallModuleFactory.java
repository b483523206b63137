package dev.footfall.catalog;

import dev.footfall.sql.ModelSource;
import dev.footfall.sql.StandIns;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.factories.ModuleFactory;
import org.apache.flink.table.functions.FunctionDefinition;
import org.apache.flink.table.module.Module;

/**
 * Creates the module for {@code LOAD MODULE footfall}, which provides {@code PROFILE_KEY} and the
 * functions that definitions files can use.
 */
public final class FootfallModuleFactory implements ModuleFactory {
  private static final class Functions implements Module {
    private static final String PROFILE_KEY = "PROFILE_KEY";

    /**
     * Flink has built-in functions of these names, and the module must not hide them from the
     * queries that Flink runs.
     */
    private static final Set<String> FLINK_BUILT_INS =
        Set.of("FIRST_VALUE", "LAST_VALUE", "APPROX_COUNT_DISTINCT");

    private final StandIns standIns = new StandIns(ModelSource.inFolder(Path.of("")), false);

    @Override
    public Set<String> listFunctions() {
      Set<String> names = new TreeSet<>(standIns.listFunctions());
      names.add(PROFILE_KEY);
      return names;
    }

    @Override
    public Optional<FunctionDefinition> getFunctionDefinition(String name) {
      if (name.equalsIgnoreCase(PROFILE_KEY)) {
        return Optional.of(new ProfileKey());
      }
      return FLINK_BUILT_INS.contains(name.toUpperCase(Locale.ROOT))
          ? Optional.empty()
          : standIns.getFunctionDefinition(name);
    }
  }

  @Override
  public String factoryIdentifier() {
    return FootfallCatalogFactory.IDENTIFIER;
  }

  @Override
  public Set<ConfigOption<?>> requiredOptions() {
    return Set.of();
  }

  @Override
  public Set<ConfigOption<?>> optionalOptions() {
    return Set.of();
  }

  @Override
  public Module createModule(Context context) {
    FactoryUtil.createModuleFactoryHelper(this, context).validate();
    return new Functions();
  }
}
