# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

sim_gpus = ['polaris10', 'vega10', 'raven', 'navi10', 'navi21', 'navi31', 'gfx1150', 'navi48']

python = find_program('python3')

sim_test_dep = declare_dependency(
  compile_args : ['-D_GNU_SOURCE', '-DHAVE_FUNC_ATTRIBUTE_FORMAT', '-DHAVE_FUNC_ATTRIBUTE_NORETURN',
                  '-DHAVE_FUNC_ATTRIBUTE_UNUSED', '-Wextra', '-Werror'],
  include_directories : [
    mesa.get_variable('inc_amd_common'),
    mesa.get_variable('inc_include'),
    mesa.get_variable('inc_src'),
  ],
  dependencies : [
    mesa.get_variable('dep_libdrm'),
    mesa.get_variable('dep_libdrm_amdgpu'),
    mesa.get_variable('dep_llvm'),
    mesa.get_variable('idep_amdgfxregs_h'),
  ],
)
sim_test_driver = static_library('sim-test-driver', 'assembler.c', 'gpu.c', dependencies : sim_test_dep)

sim_test = executable(
  'sim-test',
  'gfx12_cases.c',
  'image_cases.c',
  'instruction_cases.c',
  'job_cases.c',
  'kernel_cases.c',
  'main.c',
  'packet_cases.c',
  'reset_cases.c',
  'shader_cases.c',
  'wait_cases.c',
  dependencies : sim_test_dep,
  link_with : sim_test_driver,
)
sim_speed = executable('sim-speed', 'speed.c', dependencies : sim_test_dep, link_with : sim_test_driver)
sim_encodings = executable(
  'sim-encodings',
  'encodings.c',
  c_args : ['-Wextra', '-Werror'],
  dependencies : mesa.get_variable('idep_amdgpu_sim_shaders'),
)

foreach gpu : ['polaris10', 'vega10', 'navi21', 'gfx1150', 'navi48']
  test('sim-encodings-' + gpu, sim_encodings, args : gpu, suite : 'sim', timeout : 120)
endforeach

test(
  'launcher',
  python,
  args : [files('launcher.py'), devenq_run, sim_test],
  suite : 'sim',
  timeout : 120,
)

seed = 0
foreach gpu : sim_gpus
  seed += 1
  test(
    'sim-arithmetic-' + gpu,
    devenq_run,
    args : ['--sim', gpu, python.full_path(), files('arithmetic.py'), seed.to_string()],
    suite : 'sim',
    timeout : 300,
  )
  test('sim-' + gpu, devenq_run, args : ['--sim', gpu, sim_test], suite : 'sim', timeout : 120)
  if get_option('devenq')
    test(
      'barriers-' + gpu,
      python,
      args : [files('barriers.py'), gpu, devenq_run, run_case],
      suite : 'sim',
      timeout : 300,
    )
  endif
  benchmark('sim-speed-' + gpu, devenq_run, args : ['--sim', gpu, sim_speed], suite : 'sim', verbose : true)
endforeach
