/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Kernel objects: their arguments, their queries and their launches. */

#include "core/kernel.hpp"
#include "core/sampler.hpp"

#include "memory.hpp"
#include "queue.hpp"

namespace clover::devenq {

class kernel_state {
public:
   explicit kernel_state(const kernel &kern)
       : args(kern.args().size()), values(args.size()), pointers(args.size())
   {
      for (const device &dev : kern.program().devices()) {
         const auto code = code_of(kern.program(), dev);
         if (auto *entry = code ? devenq_code_find(code.get(), kern.name().c_str()) : nullptr) {
            description = devenq_entry_kernel(entry);
            require(description->num_args == args.size(), CL_INVALID_KERNEL_DEFINITION);
            entries[&dev] = {code, entry};
         }
      }
   }

   /* Null unless the kernel was built for that device and the device is ours. */
   devenq_entry *entry(const device &dev) const
   {
      return entries.count(&dev) ? entries.at(&dev).get() : nullptr;
   }

   /* From any one of those devices, as a kernel has the same signature on all. */
   const devenq_kernel *description = nullptr;

   /* The arguments as the runtime takes them, and the bytes that clSetKernelArg was given. */
   std::vector<devenq_argument> args;
   std::vector<std::vector<uint8_t>> values;

   /* Each argument's SVM pointer or null, and then those that clSetKernelExecInfo was given. */
   std::vector<const void *> pointers;

private:
   std::map<const device *, std::shared_ptr<devenq_entry>> entries;
};

namespace {

kernel_state &
state_of(kernel &kern)
{
   return *attached(kern.ext, [&] { return std::make_shared<kernel_state>(kern); });
}

/* To Clover a pipe or a queue is a plain value, so it leaves these checks to us. */
void
check_handle(kernel &kern, const devenq_arg &arg, size_t size, const void *value)
{
   require(size == sizeof(void *), CL_INVALID_ARG_SIZE);
   require(value, CL_INVALID_ARG_VALUE);

   if (arg.kind == DEVENQ_ARG_QUEUE) {
      auto state = attached(kern.program().context().ext);
      std::lock_guard lock(state->mutex);
      state->find(*static_cast<const cl_command_queue *>(value));
   } else {
      const auto *pipe = dynamic_cast<pipe_object *>(&obj(*static_cast<const cl_mem *>(value)));
      require(pipe && pipe->context() == kern.program().context(), CL_INVALID_MEM_OBJECT);

      /* Larger packets would not stay inside the pipe's memory. */
      require(arg.packet_B <= pipe->packet_B, CL_INVALID_ARG_VALUE);
   }
}

bool
is_image(const devenq_arg &arg)
{
   return arg.passing == DEVENQ_PASS_READ_IMAGE || arg.passing == DEVENQ_PASS_WRITE_IMAGE;
}

/* The texture unit would misread the descriptor of another type of image. */
void
check_image(kernel &kern, const devenq_arg &arg, const image &img)
{
   const bool reads = arg.access_qualifier != CL_KERNEL_ARG_ACCESS_WRITE_ONLY;
   const bool writes = arg.passing == DEVENQ_PASS_WRITE_IMAGE;

   require(img.context() == kern.program().context(), CL_INVALID_MEM_OBJECT);
   require(!(reads && img.flags() & CL_MEM_WRITE_ONLY) &&
              !(writes && img.flags() & CL_MEM_READ_ONLY) &&
              (!arg.image_type || arg.image_type == img.type()),
           CL_INVALID_ARG_VALUE);
}

cl_int
set_svm_arg(cl_kernel d_kern, cl_uint index, const void *pointer)
{
   return guard([&] {
      kernel &kern = obj(d_kern);
      kernel_state &state = state_of(kern);

      svm_of(kern.program().context);
      require(index < state.args.size(), CL_INVALID_ARG_INDEX);
      require(state.description->args[index].passing == DEVENQ_PASS_BUFFER, CL_INVALID_ARG_VALUE);

      /* To Clover it is a null buffer. */
      set_arg(kern, index, sizeof(pointer), nullptr);
      state.pointers[index] = pointer;
      state.args[index].kind = DEVENQ_ARGUMENT_POINTER;
      state.args[index].value = pointer;
      return CL_SUCCESS;
   });
}

cl_int
set_exec_info(cl_kernel d_kern, cl_kernel_exec_info param, size_t size_B, const void *value)
{
   return guard([&] {
      kernel_state &state = state_of(obj(d_kern));
      svm_of(obj(d_kern).program().context);

      if (param == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM && value && size_B == sizeof(cl_bool))
         return *static_cast<const cl_bool *>(value) ? CL_INVALID_OPERATION : CL_SUCCESS;
      require(param == CL_KERNEL_EXEC_INFO_SVM_PTRS && (value || !size_B) &&
                 size_B % sizeof(void *) == 0,
              CL_INVALID_VALUE);

      const auto *list = static_cast<const void *const *>(value);
      state.pointers.resize(state.args.size());
      state.pointers.insert(state.pointers.end(), list, list + size_B / sizeof(void *));
      return CL_SUCCESS;
   });
}

cl_kernel
clone_kernel(cl_kernel d_kern, cl_int *r_errcode)
{
   return guard(r_errcode, [&] {
      kernel &source = obj(d_kern);
      const auto &symbol = find(name_equals(source.name()), source.program().symbols());
      auto copy = create<kernel>(source.program(), source.name(), symbol.args);

      /* No handle is looked at, as its object may have been released. */
      copy().copy_args(source);
      kernel_state &state = state_of(copy) = state_of(source);

      for (size_t i = 0; i < state.args.size(); i++) {
         if (state.args[i].kind == DEVENQ_ARGUMENT_VALUE)
            state.args[i].value = state.values[i].data();
      }
      return ret_object(copy);
   });
}

cl_int
get_sub_group_info(cl_kernel d_kern, cl_device_id d_dev, cl_kernel_sub_group_info param,
                   size_t input_B, const void *input, size_t size, void *r_buf, size_t *r_size)
{
   return guard([&] {
      property_buffer buf{r_buf, size, r_size};
      auto devs = obj(d_kern).program().devices();
      require(d_dev ? count(obj(d_dev), devs) : devs.size() == 1, CL_INVALID_DEVICE);

      const devenq_entry *entry = state_of(obj(d_kern)).entry(d_dev ? obj(d_dev) : devs.front());
      require(entry, CL_INVALID_OPERATION);
      return put(devenq_sub_group_query(entry, param, input, input_B, r_buf ? size : SIZE_MAX), buf)
                ? CL_SUCCESS
                : CL_INVALID_VALUE;
   });
}

} // namespace

cl_int
set_arg(kernel &kern, cl_uint index, size_t size, const void *value)
{
   kernel_state &state = state_of(kern);
   require(index < state.args.size(), CL_INVALID_ARG_INDEX);

   const devenq_arg declared = state.description ? state.description->args[index] : devenq_arg{};
   if (declared.kind != DEVENQ_ARG_PLAIN)
      check_handle(kern, declared, size, value);
   else if (is_image(declared) && value && size == sizeof(cl_mem))
      check_image(kern, declared, obj<image>(*static_cast<const cl_mem *>(value)));
   kern.args()[index].set(size, value);

   const auto *bytes = static_cast<const uint8_t *>(value);
   state.pointers[index] = nullptr;
   state.values[index].assign(bytes, bytes ? bytes + size : bytes);

   devenq_argument &arg = state.args[index];
   arg = {DEVENQ_ARGUMENT_VALUE, size, {state.values[index].data()}};
   if (declared.kind == DEVENQ_ARG_QUEUE) {
      arg.kind = DEVENQ_ARGUMENT_QUEUE;
   } else if (declared.kind == DEVENQ_ARG_PIPE || declared.passing == DEVENQ_PASS_BUFFER ||
              is_image(declared)) {
      const memory_obj *mem = value ? pobj(*static_cast<const cl_mem *>(value)) : nullptr;
      arg.kind = DEVENQ_ARGUMENT_BUFFER;
      arg.buffer = mem ? mem->ext.get() : nullptr;
   } else if (declared.passing == DEVENQ_PASS_LOCAL) {
      arg.kind = DEVENQ_ARGUMENT_LOCAL;
   } else if (declared.passing == DEVENQ_PASS_SAMPLER && value) {
      sampler &s = obj(*static_cast<const cl_sampler *>(value));
      arg.kind = DEVENQ_ARGUMENT_SAMPLER;
      arg.sampler = devenq_sampler_bits(s.norm_mode(), s.addr_mode(), s.filter_mode());
   }
   return CL_SUCCESS;
}

bool
get_info(kernel &kern, const device &dev, cl_kernel_work_group_info param, property_buffer &buf)
{
   const kernel_state &state = state_of(kern);
   const devenq_entry *entry = state.entry(dev);

   return entry && put(devenq_entry_query(entry, state.args.data(), param), buf);
}

cl_int
launch(const request &req, kernel &kern, cl_uint dims, const size_t *offset,
       const size_t *global_size, const size_t *local_size)
{
   kernel_state &state = state_of(kern);
   devenq_entry *entry = state.entry(req.q.device);
   require(entry, CL_INVALID_PROGRAM_EXECUTABLE);

   /* A device queue may have been released since it was made an argument, so look it up now. */
   auto queues = attached(req.q.context().ext);
   std::unique_lock lock(queues->mutex);
   for (size_t i = 0; i < state.args.size(); i++) {
      const void *handle = state.values[i].data();
      if (state.args[i].kind == DEVENQ_ARGUMENT_QUEUE)
         state.args[i].queue = queues->find(*static_cast<const cl_command_queue *>(handle));
   }

   const devenq_launch_info info = {entry,
                                    state.args.data(),
                                    queues->find_default(req.q.device),
                                    std::atomic_load(&queues->svm).get(),
                                    state.pointers.data(),
                                    unsigned(state.pointers.size()),
                                    dims,
                                    offset,
                                    global_size,
                                    local_size};
   devenq_command *command;
   const cl_int status = devenq_launch(&info, &command);
   if (status != CL_SUCCESS)
      return status;

   const char *warning = devenq_safe_mode_warning(entry);
   const bool must_warn = warning && !std::exchange(queues->was_told_of_safe_mode, true);

   lock.unlock();
   const cl_int enqueued = enqueue(req, command);
   if (must_warn && req.q.context().notify)
      req.q.context().notify(warning);
   return enqueued;
}

cl_int
suggest_local_size(cl_command_queue d_q, cl_kernel d_kern, cl_uint dims, const size_t *offset,
                   const size_t *global_size, size_t *local_size)
{
   return guard([&] {
      const command_queue &q = obj(d_q);
      kernel &kern = obj(d_kern);
      devenq_launch_info info = {};

      require(kern.program().context() == q.context(), CL_INVALID_CONTEXT);
      require(info.entry = state_of(kern).entry(q.device), CL_INVALID_PROGRAM_EXECUTABLE);
      require(all_of([](const kernel::argument &arg) { return arg.set(); }, kern.args()),
              CL_INVALID_KERNEL_ARGS);
      require(local_size, CL_INVALID_VALUE);

      info.dims = dims;
      info.offset = offset;
      info.global_size = global_size;
      return devenq_suggest_local_size(&info, local_size);
   });
}

void
add_kernel_api(cl_icd_dispatch &table)
{
   table.clSetKernelArgSVMPointer = set_svm_arg;
   table.clSetKernelExecInfo = set_exec_info;
   table.clCloneKernel = clone_kernel;
   table.clGetKernelSubGroupInfo = get_sub_group_info;
   table.clGetKernelSubGroupInfoKHR = get_sub_group_info;
}

} // namespace clover::devenq
