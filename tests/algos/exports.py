import torch


def load_export(file_name, input_names, output_names):
    """An exported policy as a function from NumPy arrays to a list of them."""
    if file_name.endswith(".onnx"):
        import onnxruntime

        session = onnxruntime.InferenceSession(file_name)
        return lambda *arrays: session.run(
            output_names, dict(zip(input_names, arrays, strict=True))
        )
    module = torch.export.load(file_name).module()

    def run_module(*arrays):
        outputs = module(*map(torch.from_numpy, arrays))
        return [x.numpy() for x in (outputs if len(output_names) > 1 else [outputs])]

    return run_module
