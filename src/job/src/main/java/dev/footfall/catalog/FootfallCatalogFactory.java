package dev.footfall.catalog;

import dev.footfall.config.Settings;
import dev.footfall.job.ConfigFile;
import dev.footfall.job.KnownSettings;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.factories.CatalogFactory;
import org.apache.flink.table.factories.FactoryUtil;

/**
 * Creates the catalog for {@code CREATE CATALOG footfall WITH ('type' = 'footfall')}.
 *
 * <p>The catalog takes its settings from the SQL session. A settings file overrides them, if the
 * option {@code 'config'} or the environment variable {@value #CONFIG_VARIABLE} names one.
 */
public final class FootfallCatalogFactory implements CatalogFactory {
  public static final String CONFIG_VARIABLE = "FOOTFALL_CONFIG";
  public static final String PIPELINE_VARIABLE = "FOOTFALL_PIPELINE";
  static final String IDENTIFIER = "footfall";

  private static final ConfigOption<String> CONFIG =
      ConfigOptions.key("config").stringType().noDefaultValue();
  private static final ConfigOption<String> PIPELINE =
      ConfigOptions.key("pipeline").stringType().noDefaultValue();

  @Override
  public String factoryIdentifier() {
    return IDENTIFIER;
  }

  @Override
  public Set<ConfigOption<?>> requiredOptions() {
    return Set.of();
  }

  @Override
  public Set<ConfigOption<?>> optionalOptions() {
    return Set.of(CONFIG, PIPELINE);
  }

  @Override
  public Catalog createCatalog(Context context) {
    FactoryUtil.CatalogFactoryHelper helper = FactoryUtil.createCatalogFactoryHelper(this, context);
    helper.validate();
    ReadableConfig options = helper.getOptions();
    Map<String, String> session = new HashMap<>(context.getConfiguration().toMap());
    session.remove(Scans.BOUNDED.key());
    String file = options.getOptional(CONFIG).orElseGet(() -> System.getenv(CONFIG_VARIABLE));
    Settings settings =
        new Settings(session)
            .with(file == null ? Map.of() : ConfigFile.read(Path.of(file)).asMap());
    KnownSettings.check(settings);
    String pipeline =
        options.getOptional(PIPELINE).orElseGet(() -> System.getenv(PIPELINE_VARIABLE));
    return new FootfallCatalog(
        context.getName(), new Host(settings, pipeline, context.getClassLoader()));
  }
}
