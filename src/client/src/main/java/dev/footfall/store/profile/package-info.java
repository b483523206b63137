@NullMarked
package dev.footfall.store.profile;

import org.jspecify.annotations.NullMarked;
