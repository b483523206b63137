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

/** {@code LOAD MODULE footfall}: the functions of definitions files, and {@code PROFILE_KEY}. */
public final class FootfallModuleFactory implements ModuleFactory {
  private static final class Functions implements Module {
    private static final String PROFILE_KEY = "PROFILE_KEY";

    /** Flink has these too, and its own queries must keep them. */
    private static final Set<String> ALSO_FLINKS =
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
      return ALSO_FLINKS.contains(name.toUpperCase(Locale.ROOT))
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
