@NullMarked
package dev.footfall.store.event;

import org.jspecify.annotations.NullMarked;
