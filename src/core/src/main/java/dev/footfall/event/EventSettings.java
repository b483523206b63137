package dev.footfall.event;

import dev.footfall.config.Setting;
import java.util.List;

/** The settings of decoding. */
public final class EventSettings {
  /** Whether JSON fields that no column reads are kept with the stored event. */
  public static final Setting<Boolean> KEEP_UNDECLARED =
      Setting.flag("footfall.events.keep-undeclared", true);

  public static final List<Setting<?>> ALL = List.of(KEEP_UNDECLARED);

  private EventSettings() {}
}
