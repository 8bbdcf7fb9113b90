# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

_check = find_program('check')

# Each is a model, and the macros that pick its scenario and its fault.
foreach _case : [
  'events',
  'events FAULT_EVENT_NOT_ATTACHED',
  'events FAULT_ONE_REFERENCE',
  'events FAULT_WAITS_HOLD_NOTHING',
  'group_reservation',
  'group_reservation FAULT_ONE_BARRIER',
  'pipe WAVES',
  'pipe WAVES FAULT_NO_SECOND_LOOK',
  'pipe MIXED_WRITERS',
  'pipe MIXED_WRITERS FAULT_EARLY_REOPEN',
  'pipe MIXED_WRITERS FAULT_TRUST_DEMAND',
  'pipe MIXED_READERS',
  'pipe MIXED_READERS FAULT_RESET',
  'pipe BOTH_ENDS',
  'pipe BOTH_ENDS FAULT_PUBLISH_OUT_OF_ORDER',
  'pipe BOTH_ENDS FAULT_RESET',
  'pipe BOTH_ENDS_MIXED',
  'pipe TICKETS',
  'pipe TICKETS FAULT_NO_TAKE_BACK',
  'pipe TICKETS_MIXED',
  'pipe TICKETS_MIXED FAULT_ANY_UNIT',
  'pipe TICKETS_MIXED FAULT_KEEP_EXCESS',
  'pipe TICKETS_SAME_TURN',
  'pipe TICKETS_BETWEEN',
  'pipe TICKETS_BETWEEN FAULT_GATE_STAYS_OPEN',
  'pipe TICKETS_BETWEEN FAULT_TURN_WITH_BOTH_ENDS',
  'slots',
  'slots FAULT_NO_TAKE_BACK',
  'slots FAULT_SHARED_BYTES',
  'stack',
  'stack FAULT_NO_TAKE_BACK',
  'stack FAULT_ZERO_COMPLETES',
]
  _args = []
  foreach _word : _case.split()
    _args += _args.length() == 0 ? files(_word + '.pml') : _word
  endforeach
  test(_case, _check, args : _args, suite : 'models', timeout : 120)
endforeach
